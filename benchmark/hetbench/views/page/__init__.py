"""The page that `hetbench report` writes: `chapters` decides what it says, and `output` writes it."""
