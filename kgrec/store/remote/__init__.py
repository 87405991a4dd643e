"""A store on a SPARQL 1.1 server.

The server has the truth. Each process reads a local copy of kgrec's own graphs, and keeps that in step through a
log of the subjects that each write replaced. So every engine gives the same answers, a replica never sees half a
write, and no user's query reaches the server or anyone else's graphs on it.
"""
