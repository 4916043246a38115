"""The assets that read each cohort's files: its measurements, its samples and its split."""
