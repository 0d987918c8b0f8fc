"""Arrays in, arrays out: nothing here knows of files, configs or drawing."""
