"""What may stand between the name of a secret and its value."""

# In code, config and prose, with or without a type as in `key: str = `.
ASSIGN = r"""\\?["']?\]?[ \t]{0,24}(?::=|=>|[:=]|: \w{1,12} =| is:? )[ \t]{0,24}"""
QUOTE = r"""\\?["'`]?"""
# Joints that say less than an assignment, so the value has to say more.
BESIDE = (
    r"""(?:[ \t]{1,4}"""  # A command line, a Dockerfile, SQL
    r"""|>|:?\*\*:? """  # XML, Markdown
    r"""|["'], ?"""  # The arguments of a call
    rf"""|["']?,?\s{{1,24}}"?value"?[:=] ?){QUOTE}"""  # A pair of name and value
)
