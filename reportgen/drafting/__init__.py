"""`reportgen init`: looks at prediction files and drafts a config for them."""
