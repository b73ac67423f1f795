"""Running a comparison: planning it, fitting its models, executing its trials and storing the results."""
