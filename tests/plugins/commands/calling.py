from click.testing import CliRunner


def output_of(command, line):
    """What a command prints for these arguments. It must succeed."""
    result = CliRunner().invoke(command, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output
