"""The report after page one. Each function gives the parts of one section, or none if it has nothing to say."""
