add_test(NAME "demo: with no GPU it says so and shows the plans" COMMAND launchfit_demo)
set_tests_properties("demo: with no GPU it says so and shows the plans" PROPERTIES
  ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
  PASS_REGULAR_EXPRESSION "No (GPU|CUDA toolkit) was found.*PX2 iGPU \\(sm_62\\) +fails +768")

find_package(PNG 1.6 QUIET)
find_package(JPEG QUIET)
if(TARGET launchfit_demo_image AND PNG_FOUND AND JPEG_FOUND)
  launchfit_tests(demo SOURCES image_files_test.cpp LINK launchfit_demo_image JPEG::JPEG)
else()
  launchfit_missing_tests(demo "built without image files")
endif()
