"""The app's side of training: making jobs, deciding when to retrain, and keeping the models' versions."""
