"""Tools for a grammar's author: inspection, suites, weights, pictures, conversion and search."""
