"""The path of every plugin: discover, describe, check, start, bind, call.

Nothing here knows of text or models, so any pluggy application can use it.
"""
