"""The figures of the analyses that every study has. An optional analysis keeps its own in its package."""
