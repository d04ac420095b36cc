"""The real service among simulated devices: the demo, the evaluation and the trials."""
