"""The only place that parses a value. Each kind of column accepts some cells at `fit`, or gives None to reject them."""
