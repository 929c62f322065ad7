# The script that par_copy_beside runs at each build. It passes over the files that are up to date.

# Several targets may share the folder.
file(LOCK "${LOCK}")
get_filename_component(source "${LIBRARY}" DIRECTORY)
file(COPY "${LIBRARY}" "${source}/par" DESTINATION "${FOLDER}")
file(COPY ${PLUGINS} DESTINATION "${FOLDER}/par")
