"""All that is kept in Redis.

redis/       the connection, and the names of the keys
log/         a conversation's events: appending, reading and following them
lifecycle/   erasing, retention, export and import
catalogs     the catalog's versions
audit        the hash chain of observations
"""
