"""Logging to wandb, which only ever runs in a child process, where it cannot harm a job."""
