"""The app's side of training: jobs, and the process that runs them."""
