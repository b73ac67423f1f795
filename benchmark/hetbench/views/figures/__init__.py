"""The report's figures. Each must be readable without its caption."""
