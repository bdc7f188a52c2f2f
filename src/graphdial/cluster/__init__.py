"""Draw and measure a graph on a Dask cluster.

Dask schedules the tasks, and runs again those of a worker that dies. Every task is a function of
its arguments, so running one twice does no harm.
"""
