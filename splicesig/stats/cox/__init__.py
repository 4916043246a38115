"""Cox proportional-hazards models: one at a time, or one for each of many features in compiled kernels."""
