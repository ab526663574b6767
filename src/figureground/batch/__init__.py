"""Running many jobs: here, in worker processes or on a cluster, with a record of what is done."""
