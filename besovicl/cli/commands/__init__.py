"""One module per command. They import the library inside the command, so that `--help` stays instant."""
