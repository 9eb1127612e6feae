"""What is kept on disk: configs, checkpoints and run folders."""
