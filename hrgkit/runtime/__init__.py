"""What every job runs on: loading, batches, worker processes and the GPU."""
