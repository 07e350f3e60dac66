# Debian's PostgreSQL, set up from the variables that the official image reads.
FROM localhost/debian-servers
COPY postgres.sh /usr/local/bin/
RUN ln -s /usr/lib/postgresql/*/bin/* /usr/local/bin/ \
    && install -d -o postgres -g postgres -m 700 /var/lib/postgresql/data
ENV PATH=/usr/local/bin:/usr/bin PGDATA=/var/lib/postgresql/data
USER postgres
STOPSIGNAL SIGINT
CMD ["bash", "/usr/local/bin/postgres.sh"]
