"""The `foretype` command as a file, which is what spark-submit takes."""

from foretype.cli import main

main()
