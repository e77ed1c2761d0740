"""Standing in other tools' pipelines: DELPH-IN profiles, ACE's protocol and spaCy."""
