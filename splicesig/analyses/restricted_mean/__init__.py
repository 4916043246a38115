"""The restricted mean survival time (RMST) of each risk group, and the difference between the groups."""
