import sys


def main() -> None:
    try:
        from auditkit.cli.main import main as command_line

        command_line()
    except KeyboardInterrupt:  # Before the command line has been imported.
        sys.exit(130)


if __name__ == "__main__":
    main()
