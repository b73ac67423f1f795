"""The basics that every other layer uses. Nothing here imports from those layers."""
