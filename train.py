"""`python train.py configs/3x3.yaml [key=value ...]`: the same as `inarow train`."""

import sys

from inarow.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
