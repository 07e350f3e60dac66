# Debian's Python, whose pip and apt install from folders in the image.
FROM localhost/debian-python
COPY --from=wheels . /stand-in/wheels
COPY --from=packages . /stand-in/packages
ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin PIP_NO_INDEX=1 PIP_FIND_LINKS=/stand-in/wheels
RUN ln -s /usr/bin/python3 /usr/local/bin/python \
    && echo 'deb [trusted=yes] file:/stand-in/packages ./' > /etc/apt/sources.list
