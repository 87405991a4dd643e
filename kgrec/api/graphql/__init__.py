"""The GraphQL schema, one module for each subject, and its endpoint. Resolvers return model objects."""
