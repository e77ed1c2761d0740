"""The learner that keeps the constructions which shorten a decodable code."""
