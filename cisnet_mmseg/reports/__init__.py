"""Tables and reports of scores. Names of methods, sets and files stay text in each format."""
