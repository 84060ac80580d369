"""Running a plan. This level is the runner's side; `worker/` is all that runs in a worker."""
