"""Given the fields filled so far, what belongs in this one?"""
