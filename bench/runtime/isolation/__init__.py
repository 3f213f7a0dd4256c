"""Running a tracker in a subprocess, under any interpreter that has Python 3.10 and numpy."""
