"""Graphs that are unions of groups, in which every node has the degree that it was given.

A group's members stand in a line, each with some stubs. From the highest degree down, each member
spends its stubs on the nearest members that still have one, in the shares that the types' quotas
set. A node can be in several groups. `docs/architecture.md` has a figure and the glossary.
"""
