#!/bin/sh
echo "charging $1"
case $2 in
  failed) exit 1 ;;
  unknown) kill -KILL $$ ;;
esac
