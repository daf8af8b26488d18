"""Read by the build too. Looking it up in the installed metadata would slow the start."""

VERSION = "0.2.0"
