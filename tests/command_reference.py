"""Writes docs/commands.md from the command line's own help: python -m tests.command_reference"""

from collections import defaultdict
from pathlib import Path

from typer.main import get_command

from auditkit.cli.main import app

PAGE = Path(__file__).parents[1] / "docs/commands.md"


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference():
    lines = [
        "# Commands",
        "",
        "`auditkit COMMAND --help` gives the same. [Reports](reports.md) has the exit codes.",
        "",
    ]
    lines += [row("Command", "What it does"), row("---", "---")]
    users = defaultdict(list)
    for name, command in commands(get_command(app)):
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        lines.append(row(f"`{' '.join([name, *arguments])}`", command.help))
        for option in command.params:
            if option.param_type_name == "option":
                default = f" [default: {option.default}]" if option.default not in (None, False) else ""
                users[" ".join([option.opts[0], option.metavar or ""]).strip(), option.help + default].append(name)
    lines += ["", row("Option", "Meaning", "Commands"), row("---", "---", "---")]
    lines += [row(f"`{option}`", meaning, ", ".join(names)) for (option, meaning), names in sorted(users.items())]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
