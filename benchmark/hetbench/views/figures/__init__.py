"""The figures. Each must be readable without its caption."""
