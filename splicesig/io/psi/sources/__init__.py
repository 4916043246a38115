"""The tools whose PSI is read. Each module declares one `SOURCE`, which `io.psi.registry` finds."""
