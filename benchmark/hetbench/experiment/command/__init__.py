"""Running a method that is a program in any language: its files, its process, and the estimator that stands for it."""
