"""``python -m spherecover``."""

from spherecover.cli import main

if __name__ == "__main__":
    main()
