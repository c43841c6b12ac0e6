# Stands in for a coding agent: it copies prepared work into place.
set -e
echo "Writing src/$TOWLINE_TASK.js"
sleep 1
cp "scripted-agent/$TOWLINE_ATTEMPT_KIND/$TOWLINE_TASK.js" src/
