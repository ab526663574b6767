"""What the context switching block and the motion cue add to the coarse matting network.

Trains it with and without each, at equal budgets, and gives the mean alpha error.
"""

from harness import needs
from harness.arguments import parse_arguments


def main() -> None:
    parse_arguments(__doc__, [needs.FOREGROUNDS, needs.BACKGROUNDS, needs.TORCH])
    from cases.ablated_networks import trained_errors  # late, so that --help needs no PyTorch

    for name, error in trained_errors().items():
        print(f"{name}: mean alpha error {error:.4f}")


if __name__ == "__main__":
    main()
