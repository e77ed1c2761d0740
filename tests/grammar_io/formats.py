from grammar_io.formats import FORMATS, READABLE

READ_AND_WRITTEN = [name for name in READABLE if FORMATS[name].is_written]
