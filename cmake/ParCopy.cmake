# The script that par_copy_beside runs at each build. It passes over the files that are up to date.

# Several targets may share the folder.
file(LOCK "${LOCK}")
file(READ "${FOLDER_FILE}" folder)
get_filename_component(source "${LIBRARY}" DIRECTORY)
file(COPY "${LIBRARY}" "${source}/par" DESTINATION "${folder}")
file(COPY ${PLUGINS} DESTINATION "${folder}/par")
