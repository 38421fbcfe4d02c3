"""`python cli.py` in a checkout is the same program as `facsline`."""

from facsline.commands import main

if __name__ == "__main__":
    main()
