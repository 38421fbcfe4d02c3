"""`python cli.py` in a checkout is the same program as `facsline`."""

try:
    from facsline.commands import main
except ModuleNotFoundError:
    raise SystemExit("Error: facsline is not installed here. Run: pip install -e .") from None

if __name__ == "__main__":
    main()
