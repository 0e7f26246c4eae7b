#!/bin/sh
# WANT_JSON
echo '{"language": "sh"}'
