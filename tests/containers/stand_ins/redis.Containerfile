# Debian's Redis. The compose file gives the whole command.
FROM localhost/debian-servers
ENV PATH=/usr/bin
USER redis
WORKDIR /var/lib/redis
